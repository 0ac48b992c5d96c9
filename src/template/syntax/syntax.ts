import type { Value } from '../value.ts';

export type Expression = { at: number } & (
  | { kind: 'constant'; value: Value }
  | { kind: 'dot' }
  | { kind: 'variable'; name: string }
  | { kind: 'fields'; of: Expression; names: string[] }
  | Call
  | { kind: 'group'; pipeline: Pipeline }
);

export interface Call {
  kind: 'call';
  at: number;
  name: string;
  args: Expression[];
}

export interface Pipeline {
  variables: string[];
  /** Whether the variables are declared with `:=`, and not assigned with `=`. */
  declares: boolean;
  first: Expression;
  stages: Call[];
}

export interface Branch {
  pipeline: Pipeline;
  body: Node[];
}

export type Node = { at: number } & (
  | { kind: 'text'; text: string }
  | { kind: 'action'; pipeline: Pipeline }
  | { kind: 'if' | 'with'; branches: Branch[]; otherwise: Node[] }
  | ({ kind: 'range'; otherwise: Node[] } & Branch)
  | { kind: 'template'; name: string; pipeline: Pipeline | undefined }
  | { kind: 'break' | 'continue' }
);

export interface Program {
  main: Node[];
  templates: Map<string, Node[]>;
  /** The strings that the template spells out, which an error may therefore quote. */
  literals: Set<string>;
}

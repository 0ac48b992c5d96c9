import { UserError } from '../support/errors.ts';
import { execute } from './execute.ts';
import { Fault } from './fault.ts';
import { parse } from './syntax/parse.ts';

export interface TemplateOptions {
  /** What errors call the template. */
  name: string;
  /** Opens an action; `{{` by default. */
  left?: string;
  /** With `zero`, the default, a key that a map lacks has no value, and prints as `<no value>`. */
  missingKey?: 'error' | 'zero';
}

/** Renders a Go template over JSON data, which it never changes. No error quotes the data, which may be secret. */
export function renderTemplate(text: string, data: unknown, options: TemplateOptions): string {
  try {
    const program = parse(text, options.name, options.left || '{{');
    return execute(program, data, options.missingKey === 'error');
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    const line = text.slice(0, error.at ?? 0).split('\n').length;
    throw new UserError(`Template ${options.name}, line ${line}: ${error.message}.`);
  }
}

// What a spec, or a file beside the code, adds to a module: more paths, or a template.
import { posix } from 'node:path';
import { Failure } from '../../model/problem.ts';
import { folderOf } from '../../module/symlinks.ts';
import type { SourceView } from '../../source/tree.ts';
import { messageOf, UserError } from '../../support/errors.ts';
import { renderTemplate } from '../../template/render.ts';

/** A path from the spec as a path in the source. `base` is where the spec's paths start. */
export function sourcePath(field: string, base: string, path: string): string {
  const joined = posix.join('.', base, path).replace(/\/$/, '');
  if (joined === '..' || joined.startsWith('../')) throw new UserError(`spec.${field}: "${path}" leaves the source.`);
  return joined === '.' ? '' : joined;
}

/** A pattern stands for the folder in which its first wildcard is. */
export const watchedPath = (base: string, path: string): string =>
  sourcePath('watchPaths', base, path.replace(/[^/]*[*?[{].*$/, ''));

const textOf = (view: SourceView, path: string) =>
  view.kind(path) === 'file' ? new TextDecoder().decode(view.read(path)) : undefined;

/** The `main.tf` that the module's `main.tf.tpl` gives, if it has one. */
export function renderMain(view: SourceView, dir: string, variables: Record<string, unknown>): string | undefined {
  const name = posix.join(dir, 'main.tf.tpl');
  const template = textOf(view, name);
  try {
    return template === undefined
      ? undefined
      : renderTemplate(template, { ...variables, Values: variables.values }, { name });
  } catch (error) {
    throw new Failure('TemplateGenerationFailed', messageOf(error));
  }
}

/** The view with one file added or replaced. */
export function withFile(view: SourceView, path: string, content: string): SourceView {
  const [folder, name] = [folderOf(path), posix.basename(path)];
  return {
    kind: (other) => (other === path ? 'file' : view.kind(other)),
    list: (other) => (other === folder ? [...new Set([...view.list(other), name])] : view.list(other)),
    read: (other) => (other === path ? Buffer.from(content) : view.read(other)),
  };
}

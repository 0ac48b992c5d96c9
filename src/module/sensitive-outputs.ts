// Reads only the marks of a root module, for when the rest of its inputs cannot be gathered.

import type { SourceView } from '../source/tree.ts';
import { analyseFile, configFormat } from './analyse.ts';
import { configFiles } from './folder.ts';
import { sensitiveOutputsAmong } from './marks.ts';
import { loadParser } from './syntax/parser.ts';
import { moduleOf, readUnit } from './terragrunt/unit.ts';

export async function sensitiveOutputsAt(view: SourceView, dir: string): Promise<string[] | undefined> {
  const parser = await loadParser();
  const unit = readUnit(parser, view, dir);
  const folders = [(unit && moduleOf(unit)) ?? [], dir].flat().filter((folder) => view.kind(folder) === 'folder');
  const files = folders.flatMap((folder) => configFiles(view, folder));
  return sensitiveOutputsAmong(files.map(({ path, content }) => analyseFile(parser, configFormat(path), content)));
}

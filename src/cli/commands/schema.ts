import { editorSchema } from '../editor-schema.ts';
import { printJson } from '../output.ts';

export async function schema(): Promise<void> {
  printJson(editorSchema());
}

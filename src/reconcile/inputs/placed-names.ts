// Files of the user's that would take the place of one of nigari's, or of each other.
import { posix } from 'node:path';
import { backendFile, type JobInputs, variablesFile } from '../../model/job.ts';
import type { SourceView } from '../../source/tree.ts';

type Placed = Pick<JobInputs, 'dir' | 'backend' | 'files' | 'cliConfig' | 'env' | 'mainTf'>;

export function replacedFiles(view: SourceView, inputs: Placed, hasVariables: boolean): string[] {
  const { dir, backend, files = [] } = inputs;
  const maps = (location: string, path: string) => files.some((it) => it.location === location && it.path === path);
  const inSource = (name: string) => view.kind(posix.join(dir, name)) !== undefined;
  const twice = files.filter((file, index) =>
    files.slice(index + 1).some(({ location, path }) => location === file.location && path === file.path),
  );
  const hasCliConfig = inputs.cliConfig !== undefined || inputs.env.TF_CLI_CONFIG_FILE;
  return [
    ...twice.map(
      ({ location, path }) => `spec.fileMappings has ${path} in ${location} twice, and only the last counts.`,
    ),
    backend.kind !== 'module' &&
      (maps('workspace', backendFile) || inSource(backendFile)) &&
      `${backendFile} is replaced by the backend that nigari writes. Rename the file, or put its backend in spec.backendConfig.`,
    inSource(variablesFile) && `${variablesFile} in the source is replaced by the object's variables. Rename the file.`,
    hasVariables &&
      maps('workspace', variablesFile) &&
      `The mapped file ${variablesFile} replaces the object's variables. Map it to another name.`,
    inputs.mainTf !== undefined &&
      maps('workspace', 'main.tf') &&
      'The mapped file main.tf replaces what main.tf.tpl gives.',
    ...['.terraformrc', '.tofurc'].map(
      (name) =>
        hasCliConfig &&
        maps('home', name) &&
        `The mapped file ${name} is not read, since the object has another CLI configuration.`,
    ),
  ].flatMap((warning) => warning || []);
}

// The outputs that code reads through `terraform_remote_state`. It goes by the text, so that a part of a file that was
// not understood counts too.

const reference =
  /\bdata\s*\.\s*terraform_remote_state\b(\s*\.\s*[\w-]+(?:\[[^\]\n]*\]|\.\d+|\.\*)?\s*\.\s*outputs(?:\s*\.\s*([\w-]+)|\["([\w-]+)"\]))?/g;

/** Their names, with `*` for a reference that may reach any. Nothing, if the text has no such reference. */
export function remoteOutputsIn(text: string): string[] | undefined {
  const names = [...text.matchAll(reference)].map(([, , name, quoted]) => name ?? quoted ?? '*');
  return names.length ? [...new Set(names)] : undefined;
}

export function remoteOutputsAmong(files: { remoteOutputs?: string[] }[]): string[] | undefined {
  const names = files.flatMap(({ remoteOutputs = [] }) => remoteOutputs);
  return names.length ? [...new Set(names)].sort() : undefined;
}

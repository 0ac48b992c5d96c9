// The variables that a plan gets through TF_CLI_ARGS_plan.

/** Splits as the engines do: at white space, with quotes and backslashes as in a shell, and without expansion. */
export function argumentsIn(text: string): string[] {
  const piece = /'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs;
  const words = text.match(/(?:'[^']*'|"(?:[^"\\]|\\.)*"|\\.|[^\s'"\\])+/gs) ?? [];
  return words.map((word) =>
    word.replace(
      piece,
      (_, single?: string, double?: string, escaped = '') => single ?? double?.replace(/\\(.)/gs, '$1') ?? escaped,
    ),
  );
}

export function variableArgsIn(text = ''): string[] {
  const args = argumentsIn(text);
  return args.flatMap((arg, index) => {
    if (/^--?var(-file)?=/.test(arg)) return [arg];
    return /^--?var(-file)?$/.test(arg) ? [`${arg}=${args[index + 1] ?? ''}`] : [];
  });
}

/** The entries of a dependency lock file. */
export function lockedProviders(lockFile = '') {
  const code = lockFile.replace(/("[^"\n]*")|(?:#|\/\/).*|\/\*[\s\S]*?\*\//g, '$1');
  return [...code.matchAll(/\bprovider\s+"([^/"]+)\/([^"]+)"\s*\{([^}]*)\}/g)].map(
    ([, host = '', name = '', body = '']) => {
      const setting = (key: string) => new RegExp(`\\b${key}\\s*=\\s*"([^"]*)"`).exec(body)?.[1] ?? '';
      return { host, name, version: setting('version'), constraints: setting('constraints').split(/\s*,\s*/) };
    },
  );
}

import type { Command } from 'commander';
import type { GlobalOptions } from '../../options.ts';
import { print } from '../../output/print.ts';

/** Each script only hands the words to `nigari __complete`, so a saved copy stays right after an upgrade. */
const scripts: Record<string, string> = {
  bash: `_nigari() {
  local word
  COMPREPLY=()
  while IFS= read -r word; do
    COMPREPLY+=("$word")
  done < <(nigari __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _nigari nigari`,
  zsh: `#compdef nigari
_nigari() {
  local -a found
  found=(\${(f)"$(nigari __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [[ $funcstack[1] == _nigari ]]; then _nigari "$@"; else compdef _nigari nigari; fi`,
  fish: `function __nigari_complete
  set -l earlier (commandline -opc)
  set -e earlier[1]
  set -l typed (commandline -ct)
  set -l found (nigari __complete -- $earlier "$typed" 2>/dev/null)
  if set -q found[1]
    printf '%s\\n' $found
  else
    __fish_complete_path "$typed"
  end
end
complete -c nigari -f -a '(__nigari_complete)'`,
};

export async function completion(_options: GlobalOptions, shell: string): Promise<void> {
  print(scripts[shell] ?? '');
}

export async function complete(program: Command, words: string[]): Promise<void> {
  const found = await (await import('./candidates.ts')).candidatesFor(program, words);
  if (found.length) print(found.join('\n'));
}

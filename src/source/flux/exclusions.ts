// What Flux's source-controller leaves out of the artifact of a GitRepository or an OCIRepository.
import { posix } from 'node:path';
import { hasPatterns, sourceIgnore } from '../ignore.ts';
import type { Omissions } from '../snapshot.ts';
import type { SourceView } from '../tree.ts';

const gitFiles = ['.gitignore', '.gitmodules', '.gitattributes'];
const media = ['.jpg', '.jpeg', '.gif', '.png', '.wmv', '.flv', '.tar.gz', '.zip'];
const toolFiles = [
  ...['.github/', '.circleci/', '.travis.yml', '.gitlab-ci.yml', 'appveyor.yml', '.drone.yml', 'cloudbuild.yaml'],
  ...['codeship-services.yml', 'codeship-steps.yml', '.goreleaser.yml', '.sops.yaml', '.flux.yaml'],
];
const defaults = [...gitFiles, ...media.map((ending) => `*${ending}`), ...toolFiles].join('\n');

export const isMedia = (path: string): boolean => media.some((ending) => path.endsWith(ending));

export const isExcludedByDefault = sourceIgnore(new Map(), defaults);

/** Whether a file whose path ends like this can be one that Flux's defaults name. */
export const mayBeExcluded = (ending: string): boolean =>
  isMedia(ending) || [...gitFiles, ...media, ...toolFiles].some((name) => `/${name}`.endsWith(ending));

/** Flux's defaults apply only to a source that has no pattern of its own. */
export function fluxIgnore(ignoreFiles: ReadonlyMap<string, string>, field = ''): (path: string) => boolean {
  return [field, ...ignoreFiles.values()].some(hasPatterns)
    ? sourceIgnore(ignoreFiles, field, gitFiles)
    : isExcludedByDefault;
}

const listed =
  `images, videos and archives (${media.map((ending) => `*${ending}`).join(', ')}), ` +
  'CI files such as .github/, and .sops.yaml';
const always = 'It leaves out symlinks too, and .gitignore, .gitattributes and .gitmodules.';

export const omissions = {
  defaults: {
    byDefault: true,
    message:
      `Flux's default exclusions leave these out of its artifact: ${listed}. ${always} ` +
      'To turn the defaults off, give the source a pattern of its own in spec.ignore or .sourceignore, such as ".git/".',
  },
  ownPatterns: {
    byDefault: false,
    message:
      "Flux leaves out of its artifact what the source's spec.ignore and .sourceignore name, in place of its default " +
      `exclusions. ${always} Bring a file back with a pattern such as "!name", and replace a symlink with a copy.`,
  },
  earlierFetch: {
    byDefault: true,
    message:
      `An earlier release fetched this suspended source with Flux's default exclusions: ${listed}. ` +
      'Resume the source to fetch them.',
  },
} satisfies Record<string, Omissions>;

const ignoreFileFound = new WeakMap<SourceView, boolean>();

/** Whether the `ignore` field, or a `.sourceignore` among the files, has a pattern. */
export function hasOwnPatterns(view: SourceView, field = ''): boolean {
  const search = (folder: string): boolean =>
    view.list(folder).some((name) => {
      const path = posix.join(folder, name);
      if (view.kind(path) === 'folder') return search(path);
      return name === '.sourceignore' && hasPatterns(new TextDecoder().decode(view.read(path)));
    });
  if (hasPatterns(field)) return true;
  if (!ignoreFileFound.has(view)) ignoreFileFound.set(view, search(''));
  return Boolean(ignoreFileFound.get(view));
}

// The layout of dist/. A running command reads parts of its build long after it has started, and starts runners from it.
// So each build has a folder of its own that is never changed, and that stays for as long as a process uses it.
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';

/** It has a file for each running process, named by its ID, with the name of its build. launcher.cjs writes them. */
const users = '.in-use';

/**
 * Readers see the old content or the new, never a part.
 * @param {string} file
 * @param {string | Buffer} content
 */
function replaceFile(file, content, mode = 0o644) {
  const draft = `${file}.${process.pid}.draft`;
  fs.writeFileSync(draft, content, { mode });
  fs.renameSync(draft, file);
}

/** @param {string} dir */
function hashOf(dir) {
  // The compiled code is for one version of Node, and differs from run to run.
  const hash = createHash('sha256').update(process.version);
  for (const path of fs.readdirSync(dir, { recursive: true, encoding: 'utf8' }).sort()) {
    const file = join(dir, path);
    if (fs.statSync(file).isFile()) hash.update(path).update(path.endsWith('.compiled') ? '' : fs.readFileSync(file));
  }
  return hash.digest('hex').slice(0, 12);
}

/** @param {number} pid */
function isRunning(pid) {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'EPERM';
  }
}

/** @param {string} file */
function textIfThere(file) {
  try {
    return fs.readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}

/** @param {string} dist */
function buildsInUse(dist) {
  return fs.readdirSync(join(dist, users)).flatMap((pid) => {
    const note = join(dist, users, pid);
    if (isRunning(Number(pid))) return textIfThere(note)?.split('\n') ?? [];
    fs.rmSync(note, { force: true });
    return [];
  });
}

/**
 * @param {string} dist
 * @returns {string | undefined}
 */
export const currentBuild = (dist) => JSON.parse(textIfThere(join(dist, 'package.json')) ?? '{}').build;

/**
 * Has `fill` write a build into an empty folder, and then makes it the current one. If that fails, dist/ is as it was.
 * @param {string} dist
 * @param {(dir: string) => Promise<Record<string, string>>} fill It returns the files for the top of dist/, by name.
 */
export async function addBuild(dist, fill) {
  const [note, draft] = [join(dist, users, String(process.pid)), `draft-${process.pid}`];
  fs.mkdirSync(join(dist, users), { recursive: true });
  fs.writeFileSync(note, draft);
  try {
    fs.mkdirSync(join(dist, draft));
    const files = await fill(join(dist, draft));
    const hash = hashOf(join(dist, draft));
    const build = `build-${hash}`;
    const folder = join(dist, build);
    fs.appendFileSync(note, `\n${build}`);
    // A removal that was killed leaves a part of a build under the name of the whole.
    if (fs.existsSync(folder) && hashOf(folder) !== hash) fs.rmSync(folder, { recursive: true });
    if (!fs.existsSync(folder)) fs.renameSync(join(dist, draft), folder);

    const previous = currentBuild(dist);
    replaceFile(join(dist, 'package.json'), `${JSON.stringify({ type: 'commonjs', build })}\n`);
    for (const [name, text] of Object.entries(files))
      replaceFile(join(dist, name), text, text.startsWith('#!') ? 0o755 : 0o644);
    replaceFile(join(dist, '.npmignore'), `/${users}\n/draft-*\n/build-*\n!/${build}\n`);

    // A command that is just starting from the previous build has not left its note yet.
    const present = fs.readdirSync(dist).filter((name) => !name.endsWith('.draft'));
    const kept = [...buildsInUse(dist), currentBuild(dist), previous, ...Object.keys(files)];
    for (const name of present)
      if (![...kept, users, 'package.json', '.npmignore'].includes(name))
        fs.rmSync(join(dist, name), { recursive: true, force: true });
  } finally {
    fs.rmSync(join(dist, draft), { recursive: true, force: true });
    fs.rmSync(note, { force: true });
  }
}

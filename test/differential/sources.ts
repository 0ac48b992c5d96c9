// Each kind of source, filled with all the layouts that it can hold. `publish` makes a revision with the given
// change, and returns a plain checkout of it and the fields with which an object uses it.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir, writeFiles } from '../support/files.ts';
import { addSubmodule } from '../support/git/fetcher.ts';
import { gitRepo } from '../support/git/git.ts';
import { digestOf, serveArtifacts } from '../support/servers/artifacts.ts';
import { startRegistry } from '../support/servers/registry.ts';
import { s3Keys, startS3 } from '../support/servers/s3.ts';
import { gitRepository } from '../support/worlds/manifests.ts';
import { addEmptyFolders, addExecutables, addSymlinks, attributedFiles, plainFiles } from './layouts.ts';

const source = (kind, spec) => ({ ...gitRepository(''), kind, spec: { interval: '1h', ...spec } });
const referring = (kind) => () => ({ sourceRef: { kind, name: 'repo' } });
const tarOf = (dir) => execFileSync('tar', ['-czf', '-', '-C', dir, '.']);

function filled(dir, ...additions) {
  writeFiles(dir, plainFiles);
  for (const add of additions) add(dir);
  return dir;
}

function copyAfter(dir, change) {
  writeFiles(dir, change);
  const copy = tempDir();
  cpSync(dir, copy, { recursive: true, verbatimSymlinks: true });
  return copy;
}

/** The cluster's test server serves each repository at `.git`, and has no LFS. */
export async function git(world, { overHttp = false } = {}) {
  const { repo } = world;
  const theme = gitRepo(join(world.dir, 'theme'));
  theme.commit({ '.gitattributes': '*.css eol=crlf', 'a.css': 'a\n', 'a.png': 'image', 'no.bat': 'not converted\n' });
  if (!overHttp) repo.git('lfs', 'install', '--local');
  filled(repo.dir, addExecutables, addSymlinks);
  repo.commit(attributedFiles);
  addSubmodule(repo, 'site/www/theme', overHttp ? '../../theme/.git' : '../theme', theme.git('rev-parse', 'HEAD'));
  // Git takes a submodule without a folder for a deleted one.
  mkdirSync(join(repo.dir, 'site/www/theme'));
  await world.source({ recurseSubmodules: true });
  function publish(change) {
    repo.commit(change);
    const checkout = tempDir();
    const settings = ['protocol.file.allow=always', 'filter.lfs.process=git-lfs filter-process'];
    repo.git(
      ...settings.flatMap((setting) => ['-c', setting]),
      'clone',
      '--recurse-submodules',
      overHttp ? `${repo.url}/.git` : repo.url,
      checkout,
    );
    // Git's own records are no part of a source.
    writeFiles(checkout, { 'site/www/theme/.git': null });
    return checkout;
  }
  return { publish, fields: referring('GitRepository') };
}

export async function oci(world) {
  const [registry, dir] = [await startRegistry(), filled(tempDir(), addExecutables, addSymlinks, addEmptyFolders)];
  await world.declare(source('OCIRepository', { url: `${registry.url}/infra`, insecure: true }));
  async function publish(change) {
    const checkout = copyAfter(dir, change);
    await registry.pushLayers('infra', 'latest', { 'application/vnd.oci.image.layer.v1.tar+gzip': tarOf(dir) });
    return checkout;
  }
  return { publish, fields: referring('OCIRepository') };
}

export async function bucket(world) {
  const [{ endpoint, bucketName, put }, dir] = [await startS3(), filled(tempDir())];
  const keys = { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'keys' }, stringData: s3Keys };
  await world.declare(keys, source('Bucket', { endpoint, bucketName, insecure: true, secretRef: { name: 'keys' } }));
  async function publish(change) {
    const paths = readdirSync(dir, { recursive: true }).filter((path) => statSync(join(dir, path)).isFile());
    await put({ ...Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path))])), ...change });
    return copyAfter(dir, change);
  }
  return { publish, fields: referring('Bucket') };
}

/** A work tree around the manifests, in which a file is tracked although `.gitignore` names it. */
export async function folder(world) {
  const repo = gitRepo(join(world.dir, 'tree'));
  filled(repo.dir, addExecutables, addSymlinks, addEmptyFolders);
  repo.commit({ 'lib/forced.log': 'tracked' });
  repo.commit({ '.gitignore': '*.log\n' });
  return {
    publish: (change) => copyAfter(repo.dir, change),
    manifests: repo.dir,
    fields: (name) => ({ sourceRef: undefined, path: name }),
  };
}

/**
 * What source-controller makes of a GitRepository whose `ignore` has a pattern: no symlinks, and none of Git's own
 * files unless a pattern brings them back, as this one does.
 */
export async function fluxArtifact(world) {
  const [server, dir] = [await serveArtifacts(), filled(tempDir(), addExecutables)];
  await world.declare(gitRepository('https://git.invalid/infra', { ignore: '!.gitignore' }));
  async function publish(change) {
    const checkout = copyAfter(dir, change);
    const archive = tarOf(dir);
    const artifact = server.publishArchive(archive, `main@sha1:${digestOf(archive).slice(-40)}`);
    await world.patch('GitRepository', 'repo', { status: { artifact } }, 'status');
    return checkout;
  }
  return { publish, fields: referring('GitRepository'), args: ['--sources', 'flux'] };
}

// The packages whose code is inside dist/: their licence notices, and a bill of materials for scanners, which cannot
// recognise a package in a bundle.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/**
 * @typedef {{ name: string, version: string, license: string, author?: string | { name: string } }} Manifest
 * @typedef {Manifest & { notices: string[] }} Package
 */

/**
 * The packages that these files belong to, by name and version.
 * @param {string[]} files
 * @returns {Package[]}
 */
export function packagesOf(files) {
  const dirs = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const found = new Map();
  for (const dir of dirs) {
    const { name, version, license, author } = JSON.parse(readFileSync(join(dir, 'package.json'), 'utf8'));
    if (typeof license !== 'string') throw new Error(`${name} declares no licence, so it cannot be bundled.`);
    const notices = readdirSync(dir, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|notice|copying)/i.test(entry.name))
      .map((entry) => readFileSync(join(dir, entry.name), 'utf8').trim());
    found.set(`${name} ${version}`, { name, version, license, author, notices });
  }
  return [...found.keys()].sort().map((key) => found.get(key));
}

/** @param {Package[]} packages */
export function noticesText(packages) {
  const entries = packages.map(({ name, version, license, author, notices }) => {
    const by = (typeof author === 'string' ? author : author?.name) ?? 'its authors';
    const declared = `Copyright ${by}. The package has no licence file, and declares https://spdx.org/licenses/${license}.html.`;
    return [`${name} ${version} (${license})`, ...(notices.length ? notices : [declared])].join('\n\n');
  });
  const heading = `nigari contains the code of these ${packages.length} packages, each under its own licence.`;
  return `${[heading, ...entries].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}

/** @param {Manifest} manifest */
function component({ name, version, license }, type = 'library') {
  const purl = `pkg:npm/${name.replace('@', '%40')}@${encodeURIComponent(version)}`;
  return { type, 'bom-ref': purl, name, version, purl, licenses: [{ expression: license }] };
}

/**
 * In CycloneDX's JSON. It has no time or serial number, so that the same source gives the same file.
 * @param {Manifest} own
 * @param {Package[]} packages
 */
export function sbomText(own, packages) {
  const [root, components] = [component(own, 'application'), packages.map((each) => component(each))];
  const dependencies = [{ ref: root.purl, dependsOn: components.map(({ purl }) => purl) }];
  const metadata = { component: root };
  return `${JSON.stringify({ bomFormat: 'CycloneDX', specVersion: '1.6', version: 1, metadata, components, dependencies }, null, 2)}\n`;
}

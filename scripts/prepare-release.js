// Checks that a tag is the version of the package and of the chart, and writes into them where the release is published.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseDocument } from 'yaml';

const [tag, image, repository] = process.argv.slice(2);
if (!tag || !image || !repository) {
  console.error('Usage: node scripts/prepare-release.js TAG IMAGE_REPOSITORY SOURCE_URL');
  process.exit(1);
}

const files = { package: 'package.json', chart: 'charts/nigari/Chart.yaml', values: 'charts/nigari/values.yaml' };
const manifest = JSON.parse(readFileSync(files.package, 'utf8'));
const chart = parseDocument(readFileSync(files.chart, 'utf8'));
const values = parseDocument(readFileSync(files.values, 'utf8'));

const versions = {
  [`version in ${files.package}`]: manifest.version,
  [`version in ${files.chart}`]: chart.get('version'),
  [`appVersion in ${files.chart}`]: chart.get('appVersion'),
};
const wrong = Object.entries(versions).filter(([, version]) => `v${version}` !== tag);
for (const [field, version] of wrong) console.error(`The tag is ${tag}, but ${field} is ${version}.`);
if (wrong.length) process.exit(1);

values.setIn(['image', 'repository'], image);
chart.setIn(['annotations', 'nigari.dev/image'], image);
chart.set('sources', [repository]);
// npm's trusted publishing compares this with the workflow's repository.
manifest.repository = { type: 'git', url: `git+${repository}.git` };
writeFileSync(files.values, values.toString({ lineWidth: 0 }));
writeFileSync(files.chart, chart.toString({ lineWidth: 0 }));
writeFileSync(files.package, `${JSON.stringify(manifest, null, 2)}\n`);

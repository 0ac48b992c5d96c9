// A first run of a module that puts a long Secret into a resource and an output, where all of it has to be masked.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { configMap, secret } from '../../test/support/worlds/manifests.ts';
import { type Row, sample, time } from '../measure.ts';
import { createProject, terraformWith } from '../project.ts';

const code = `variable "text" {}
resource "terraform_data" "copy" {
  input = var.text
}
output "text" {
  value = var.text
}
`;

const textOf = (lines: number) => Array.from({ length: lines }, () => randomBytes(48).toString('base64')).join('\n');

export async function masking(scratch: string): Promise<Row[]> {
  function bare(lines: number): Promise<number> {
    const project = createProject(scratch, code);
    writeFileSync(join(project.dir, 'app', 'terraform.tfvars.json'), JSON.stringify({ text: textOf(lines) }));
    return time(project.initPlanApply);
  }
  function own(lines: number, holder: typeof secret | typeof configMap = secret): Promise<number> {
    const project = createProject(scratch, code);
    const long = holder('long', { text: textOf(lines) });
    const object = terraformWith('', { vars: [], varsFrom: [{ kind: long.kind, name: 'long' }] });
    const documents = [object, long].map((each) => JSON.stringify(each));
    writeFileSync(join(project.dir, 'app.yaml'), documents.join('\n---\n'));
    return time(() => project.nigari('run', '-f', 'app.yaml'));
  }
  const found = await sample({
    bareShort: () => bare(500),
    short: () => own(500),
    bareLong: () => bare(5000),
    long: () => own(5000),
    plainShort: () => own(500, configMap),
    plainLong: () => own(5000, configMap),
  });
  const engineGrowth = found.bareLong.median - found.bareShort.median;
  return [
    {
      work: 'First run with a Secret of 500 lines',
      unit: 'ms',
      nigari: found.short,
      baseline: found.bareShort,
      goal: '',
    },
    {
      work: 'The same with 5,000 lines',
      unit: 'ms',
      nigari: found.long,
      baseline: found.bareLong,
      goal: "1.25 × that, and the engine's own growth",
      limit: 1.25 * found.short.median + engineGrowth,
    },
    { work: 'The 500 lines in a ConfigMap, which is not masked', unit: 'ms', nigari: found.plainShort, goal: '' },
    { work: 'The 5,000 lines in a ConfigMap', unit: 'ms', nigari: found.plainLong, goal: '' },
  ];
}

// Runs the hooks of one stage.

import * as fs from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { sensitiveValuesIn } from '../../engine/formats/sensitive.ts';
import type { Masks } from '../../masking/masks.ts';
import type { JobInputs } from '../../model/job.ts';
import { Failure } from '../../model/problem.ts';
import type { HookFailure } from '../../model/records/hooks.ts';
import type { Hook } from '../../model/schema/hooks.ts';
import type { Bytes } from '../../support/large/bytes.ts';
import type { Services } from '../services.ts';
import { environmentWithFiles } from '../workspace/environment.ts';
import { place } from '../workspace/placed-files.ts';
import { runCommand } from './process.ts';

export interface HookResults {
  failures: HookFailure[];
  /** They are masked again when they are stored, since more secrets may be known by then. */
  reports: { name: string; text: string }[];
}

export const noResults: HookResults = { failures: [], reports: [] };

const reportLimit = 2 ** 16;
const linesInMessage = 5;

/** The operator's go first, so that an object's own cannot prepare what they see. */
export const hooksOf = ({ imposedHooks = [], hooks = [] }: JobInputs, stage: Hook['stage']): Hook[] =>
  [...imposedHooks, ...hooks].filter((hook) => hook.stage === stage);

/** Before `init` or an apply, the first denial ends the stage. */
export async function runHooks(services: Services, stage: Hook['stage'], planJson?: Bytes): Promise<HookResults> {
  const results: HookResults = { failures: [], reports: [] };
  // The engine hides what the module marks as sensitive, but the plan's JSON has it in clear.
  const masks = services.output.masksWith(planJson === undefined ? [] : sensitiveValuesIn(planJson));
  for (const hook of hooksOf(services.job.inputs, stage)) {
    const { name, onFailure: action = 'deny' } = hook;
    const { message, report } = await services.timer.timed('hooks', () => runHook(services, hook, planJson, masks));
    // What an apply has done must be recorded, also if the job is stopped now.
    if (stage !== 'after-apply') services.signal.throwIfAborted();
    if (report) results.reports.push({ name, text: report });
    if (message) results.failures.push({ name, action, message });
    if (message && action === 'deny' && stage.startsWith('before-'))
      throw new Failure('HookFailed', `The ${stage} hook ${name} failed. ${message}`);
  }
  return results;
}

async function runHook({ job, host, signal }: Services, hook: Hook, planJson: Bytes | undefined, masks: Masks) {
  const [reportFile, planFile] = [join(host.privateDir, 'report.md'), join(host.privateDir, 'plan.json')];
  place(host, reportFile, '');
  if (planJson !== undefined) place(host, planFile, planJson);
  const env = {
    ...environmentWithFiles(job.inputs, host),
    NIGARI_NAME: job.object.name,
    NIGARI_NAMESPACE: job.object.namespace,
    NIGARI_STAGE: hook.stage,
    NIGARI_REPORT: reportFile,
    ...(planJson === undefined ? {} : { NIGARI_PLAN_JSON: planFile }),
  };
  let last: string[] = [];
  function onLine(line: string): void {
    const shown = masks.text(stripVTControlCharacters(line));
    host.log(shown);
    if (shown.trim()) last = [...last, shown.trim().slice(0, 200)].slice(-linesInMessage);
  }
  host.log(`Running the ${hook.stage} hook ${hook.name}`);
  const cwd = join(host.workDir, job.inputs.dir);
  const fault = await runCommand(hook, { cwd, env, scratchDir: host.privateDir, signal, onLine });
  const report = masks.text(readReport(reportFile));
  // After any other stage, the job may end without a plan to show it with.
  if (hook.stage !== 'after-plan') for (const line of report ? report.split('\n') : []) host.log(line);
  return { message: fault && [fault, ...last].join('\n'), report };
}

/** A report that is too long is refused whole, since a cut could leave a part of a secret that is not masked. */
function readReport(file: string): string {
  const stat = fs.lstatSync(file, { throwIfNoEntry: false });
  if (!stat?.isFile()) return '';
  if (stat.size > reportLimit) return `The report is not shown, since it is larger than ${reportLimit / 1024} KiB.`;
  return stripVTControlCharacters(new TextDecoder().decode(fs.readFileSync(file)))
    .replace(/[^\P{Cc}\n\t]/gu, '')
    .trim();
}

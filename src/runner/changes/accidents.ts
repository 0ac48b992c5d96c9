// The signs of an accident that only a plan's content shows.
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { PlanContent } from '../../engine/formats/plan-json.ts';
import type { State } from '../../engine/formats/state.ts';
import type { GuardrailVerdict, Judgement } from '../../model/guardrails.ts';
import type { PlanJob } from '../../model/job.ts';
import { isExcludedByDefault, lacksDefaults } from '../../source/flux/exclusions.ts';
import { sha256 } from '../../support/hash.ts';
import type { Context } from '../context.ts';
import { hold } from '../warnings.ts';
import { placedFiles } from '../workspace/placed-files.ts';
import { isCode } from '../workspace/workdir.ts';
import { endsResource, judge } from './judge.ts';

const noLongerDeclared = ['delete_because_no_resource_config', 'delete_because_no_module'];

export function checkEmptyModule(context: Context, state: State, { changes, expected }: PlanContent): void {
  const gone = changes.filter(({ reason = '' }) => noLongerDeclared.includes(reason));
  if (context.job.inputs.destroy || expected.length || !gone.length || gone.length < state.ids.size) return;
  hold(context, 'The module has become empty, so this destroys everything. To do that on purpose, set spec.destroy.');
}

/** Holds a destructive plan that the guardrails would have stopped, had the same edit not changed them. */
export async function checkFormerGuardrails(
  context: Context,
  { formerGuardrails: former }: PlanJob,
  plan: Parameters<typeof judge>[1],
  now: Judgement | undefined,
): Promise<void> {
  if (!former || !plan.changes.some(endsResource)) return;
  const stopping = (verdicts: GuardrailVerdict[] = []) =>
    verdicts.flatMap(({ name, action }) => (action === 'warn' ? [] : name));
  const before = await judge(former, plan, context.redact);
  const removed = stopping(before.verdicts).filter((name) => !stopping(now?.verdicts).includes(name));
  if ((before.approvals ?? 0) > (now?.approvals ?? 0)) removed.push('approvals');
  if (removed.length)
    hold(
      context,
      `The edit that led to this destructive plan also removed the guardrail against it: ${removed.join(', ')}.`,
    );
}

/** A hash of the root module's own code, by which it is known again in another folder. */
export function codeHash(context: Context): string | undefined {
  const { cwd } = context.session;
  const placed = placedFiles(context);
  const isOwn = (file: string) => !placed.includes(file) && statSync(file, { throwIfNoEntry: false })?.isFile();
  const files = readdirSync(cwd)
    .filter((name) => isCode(name) && !name.includes('.tfvars'))
    .sort()
    .map((name) => join(cwd, name))
    .filter(isOwn);
  return files.length ? sha256(files.map((file) => sha256(readFileSync(file))).join()).slice(0, 16) : undefined;
}

// A module that lists a folder gets no error for a file that the source left out: it destroys that file's resource.

const keysOf = (address: string) => [...address.matchAll(/\["((?:[^"\\]|\\.)+)"\]/g)].map(([, key = '']) => key);

/** Holds a plan that destroys an instance whose key names a file that this source cannot hold. */
export function checkOmittedFiles(context: Context, plan: PlanContent | undefined): void {
  const { omissions, destroy } = context.job.inputs;
  if (destroy || !lacksDefaults(omissions)) return;
  const lost = plan?.changes.find(
    ({ action, address, reason }) =>
      action === 'delete' &&
      (reason === 'delete_because_each_key' || reason === 'delete_because_no_module') &&
      keysOf(address).some((key) => isExcludedByDefault(key.replace(/^\/+/, ''))),
  );
  if (lost) hold(context, `The plan destroys ${lost.address}, whose file may only have been left out. ${omissions}`);
}

import { expect, test } from 'vitest';
import { annotations, labels } from '../api/names.ts';
import { controllerKey, ending, runnerKey } from './job-secret.ts';
import { assignmentOf, resultIn, savingReport, stateReportIn } from './reports.ts';

const [result, report] = [{ outcome: { type: 'applied' } }, { code: 'hash' }];
const job = (name) => ({ metadata: { namespace: 'team', name } });
const keyOf = (runner) => runnerKey('plan key', 'team', runner);
const assigned = (runner, name = 'job') => assignmentOf('plan key', job(name), runner);

function read(claim, label, assignment, key, noted = savingReport(key, 'job', report)) {
  const metadata = {
    ...job('job').metadata,
    labels: { [labels.runner]: label },
    annotations: { ...noted, [annotations.assignment]: assignment },
  };
  const secret = { metadata, data: ending(key, 'job', result).data };
  return [resultIn('plan key', claim, secret), stateReportIn('plan key', claim, secret)];
}

const claim = { signedReports: true };
const unsealed = { [annotations.findings]: JSON.stringify(report) };

test('the runner that was given the job reports on it, and the controller can end it', () => {
  expect(read(claim, 'a', assigned('a'), keyOf('a'))).toEqual([result, report]);
  expect(read(claim, 'a', assigned('a'), keyOf('a'), unsealed)).toEqual([result, {}]);
  expect(read(claim, 'b', undefined, controllerKey('plan key', 'team'))).toEqual([result, {}]);
});

test.each([
  ['signs it', 'a', assigned('a')],
  ['changes the label', 'b', assigned('a')],
  ['removes the assignment', 'b', undefined],
  ["copies its own job's assignment", 'b', assigned('b', 'other job')],
])('nothing counts of another runner that %s', (_, label, assignment) =>
  expect(read(claim, label, assignment, keyOf('b'))).toEqual([undefined, {}]),
);

test('a job that the earlier release has started needs only the signature of its result', () => {
  expect(read({}, 'a', undefined, keyOf('a'), unsealed)).toEqual([result, report]);
  expect(read({}, 'a', undefined, keyOf('b'))[0]).toBeUndefined();
});

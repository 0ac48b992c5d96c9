// One run of an object's history, by its number.
import type { Client, Details } from '../../client/client.ts';
import { titlesOfRun } from '../../client/jobs.ts';
import { followLogs } from '../../client/requests.ts';
import { jobsOf, numberedRun, runsOf } from '../../client/runs.ts';
import type { Run } from '../../model/records/run.ts';
import { refusal } from '../http.ts';
import type { RunLog } from './schemas.ts';

export async function mustFindRun(client: Client, details: Details, number: number): Promise<Run> {
  const run = Number.isInteger(number) ? numberedRun(await runsOf(client, details), number) : undefined;
  if (!run) throw refusal(404, `${details.object.name} has no such run, or no longer keeps it.`);
  return run;
}

export async function runLog(client: Client, details: Details, number: number): Promise<RunLog> {
  const run = await mustFindRun(client, details, number);
  const items: RunLog['items'] = [];
  await followLogs(client, (line, job) => items.push({ job, line }))(details, jobsOf(details, run));
  return { run: run.number, jobs: titlesOfRun(details, run), omittedJobs: run.omittedJobs, items };
}

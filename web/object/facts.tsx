import type { ComponentChildren } from 'preact';
import type { Resource } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Card } from '../components/card.tsx';
import { shortRevision } from '../lib/format.ts';

const code = (text?: string) => text && <code title={text}>{shortRevision(text)}</code>;
const ago = (time?: string) => time && <Ago time={time} />;

function approvalOf({ planOnly, approvePlan }: Resource['spec']): string {
  if (planOnly) return 'Never: it only plans';
  if (approvePlan === 'disable') return 'Never: it only looks for drift';
  return approvePlan === 'auto' ? 'Automatically' : 'After approval';
}

export function Facts({ resource: { spec, status } }: { resource: Resource }) {
  const facts: Record<string, ComponentChildren> = {
    Source: spec.sourceRef && `${spec.sourceRef.kind} ${spec.sourceRef.name}`,
    Path: code(spec.path),
    Workspace: spec.workspace,
    Applies: approvalOf(spec),
    'Checked every': spec.interval,
    'Latest revision': code(status?.lastAttemptedRevision),
    'Applied revision': code(status?.lastAppliedRevision),
    'Last plan': ago(status?.lastPlanAt),
    'Last in sync': ago(status?.lastSuccessfulReconcileAt),
    'Last drift': ago(status?.lastDriftDetectedAt),
  };
  return (
    <Card title="Details">
      <dl class="facts">
        {Object.entries(facts).map(
          ([name, value]) =>
            value && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{value}</dd>
              </div>
            ),
        )}
      </dl>
    </Card>
  );
}

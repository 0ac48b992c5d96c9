import type { Recovery } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Ask } from '../components/ask.tsx';
import { Card } from '../components/card.tsx';
import { counted } from '../lib/format.ts';
import type { Send } from './send.ts';

type Snapshot = Recovery['snapshots'][number];

const About = ({ snapshot: { number, note, takenAt, serial, resources } }: { snapshot: Snapshot }) => (
  <span class="line">
    <strong>Snapshot {number}</strong>
    <span>{note}</span>
    <span class="muted">
      serial {serial}, {resources === undefined ? '' : `${counted(resources, 'resource')}, `}
      <Ago time={takenAt} />
    </span>
  </span>
);

const Restore = ({ snapshot, send }: { snapshot: Snapshot; send: Send }) => (
  <Ask
    label="Restore…"
    about={`snapshot ${snapshot.number}`}
    title="Put this snapshot in place of state?"
    action="Restore it"
    dangerous
    onConfirm={(fields) =>
      send('state/restore', 'restore it', { snapshot: snapshot.number, force: fields.has('force') })
    }
  >
    <About snapshot={snapshot} />
    <p>No resource is changed. The present state is kept as a snapshot, and what only it holds is reported as lost.</p>
    <label>
      <input type="checkbox" name="force" /> Also if the backend holds state of another lineage or engine
    </label>
  </Ask>
);

export const Snapshots = ({ snapshots, send }: { snapshots: Snapshot[]; send?: Send }) => (
  <Card title="State snapshots">
    {snapshots.length ? (
      <ul class="entries">
        {snapshots.map((snapshot) => (
          <li key={snapshot.number}>
            <About snapshot={snapshot} />
            {send && <Restore snapshot={snapshot} send={send} />}
          </li>
        ))}
      </ul>
    ) : (
      <p class="muted">There are none yet.</p>
    )}
  </Card>
);

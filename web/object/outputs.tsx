import type { OutputList } from '../../src/server/api/schemas.ts';
import { WhenLoaded } from '../components/states.tsx';
import { useLoaded } from '../lib/use-loaded.ts';
import { Value } from '../plan/value.tsx';
import type { Subject } from './subject.ts';

export function Outputs({ subject: { path, version } }: { subject: Subject }) {
  return (
    <WhenLoaded loaded={useLoaded<OutputList>(`${path}/outputs`, version)}>
      {({ items }) =>
        items.length ? (
          <dl class="outputs">
            {items.map(({ name, value }) => (
              <div key={name}>
                <dt>{name}</dt>
                <dd>
                  <Value value={value === undefined ? { hidden: 'sensitive' } : { text: value }} />
                </dd>
              </div>
            ))}
          </dl>
        ) : (
          <p class="muted">None. A module's outputs appear here after an apply.</p>
        )
      }
    </WhenLoaded>
  );
}

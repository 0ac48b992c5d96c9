import type { Recovery } from '../../src/server/api/schemas.ts';
import { Ago } from '../components/ago.tsx';
import { Badge } from '../components/badges.tsx';
import { Card } from '../components/card.tsx';

export const CommandLog = ({ commands }: Pick<Recovery, 'commands'>) => (
  <Card title="Earlier actions">
    <ol class="entries">
      {commands.map(({ type, by, at, done, message }, index) => (
        <li key={index}>
          <div class="stack tight">
            <div class="line">
              <Badge look={done ? { word: 'Done', tone: 'applied' } : { word: 'Not done', tone: 'failed' }} />
              <span>
                <strong>{type}</strong> {by && `by ${by}`}
              </span>
              <span class="muted">{at && <Ago time={at} />}</span>
            </div>
            <p class="condition">{message}</p>
          </div>
        </li>
      ))}
    </ol>
  </Card>
);

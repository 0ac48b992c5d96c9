import type { GuardrailVerdict } from '../../src/model/guardrails.ts';
import type { Plan } from '../../src/server/api/schemas.ts';

const words: Record<GuardrailVerdict['action'], string> = { deny: 'Denied', hold: 'Held', warn: 'Warning' };

export function Verdicts({ verdicts }: { verdicts: GuardrailVerdict[] }) {
  if (!verdicts.length) return null;
  return (
    <ul class="verdicts" aria-label="Guardrail verdicts">
      {verdicts.map(({ name, action, message }) => (
        <li key={name + message}>
          <span class={`badge is-${action}`}>{words[action]}</span>
          <span>
            <strong>{name}</strong> {message}
          </span>
        </li>
      ))}
    </ul>
  );
}

/** Why a plan waits even under `auto`, and what it warned of. */
export function Notices({ holds = [], warnings = [] }: { holds?: string[]; warnings?: string[] }) {
  if (!holds.length && !warnings.length) return null;
  const item = (action: 'hold' | 'warn') => (text: string) => (
    <li key={text}>
      <span class={`badge is-${action}`}>{words[action]}</span>
      <span>{text}</span>
    </li>
  );
  return (
    <ul class="verdicts" aria-label="Holds and warnings">
      {holds.map(item('hold'))}
      {warnings.map(item('warn'))}
    </ul>
  );
}

export function Approvals({ approvals }: { approvals: Plan['approvals'] }) {
  if (!approvals) return null;
  const { required, by } = approvals;
  return (
    <p>
      <strong>
        {by.length} of {required} approvals
      </strong>
      {by.length > 0 && `: ${by.join(', ')}`}
    </p>
  );
}

import { Notice } from './states.tsx';

export const Withheld = ({ namespaces }: { namespaces: string[] }) =>
  namespaces.length ? (
    <Notice tone="warn">
      <p>These namespaces are left out, since you lack a right there: {namespaces.join(', ')}.</p>
    </Notice>
  ) : null;

import type { ComponentChildren } from 'preact';
import { useTitle } from '../lib/router.ts';

export function PageHeading({ title, children }: { title: string; children: ComponentChildren }) {
  useTitle(title);
  return (
    <div class="heading">
      <h1>{title}</h1>
      <p class="muted">{children}</p>
    </div>
  );
}

import { useId, useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { nameFromKey } from '../../src/model/objects.ts';
import { number } from '../lib/format.ts';
import { shortNames } from '../lib/names.ts';
import type { Look } from '../lib/standing.ts';
import type { Group } from './groups.ts';
import { arrange, type Link, type Size } from './layout.ts';

export interface Node extends Look {
  href: string;
  /** What follows the word. */
  note: string;
  dependsOn: string[];
}

/** SVG text neither wraps nor cuts itself short, so a box is as wide as the longest text needs. */
const sizeFor = (names: string[], notes: string[]): Size => ({
  width: 28 + Math.max(160, ...names.map(({ length }) => length * 8.6), ...notes.map(({ length }) => length * 6.6)),
  height: 52,
});

function ObjectNode({
  id,
  name,
  node,
  size,
  current,
}: {
  id: string;
  name?: string;
  node: Node;
  size: Size;
  current: boolean;
}) {
  const needs = node.dependsOn.length ? `. Needs ${node.dependsOn.join(', ')}` : '';
  return (
    <a class={`node is-${node.tone}`} href={node.href} aria-current={current ? 'true' : undefined}>
      <title>{`${id}: ${node.word}${needs}`}</title>
      <rect {...size} rx="8" />
      <text class="name" x="14" y="22">
        {name}
      </text>
      <text x="14" y="40">
        <tspan class="word">{node.word}</tspan> · {node.note}
      </text>
    </a>
  );
}

export function Drawing({ nodeOf, group, around }: { nodeOf(key: string): Node; group: Group; around?: string }) {
  const arrow = useId();
  const keys = group.keys.toSorted();
  const links = keys.flatMap((key) =>
    nodeOf(key)
      .dependsOn.filter((needed) => keys.includes(needed))
      .map((needed): Link => [needed, key]),
  );
  const names = shortNames(
    keys.map((key) => nameFromKey(key).name),
    24,
  );
  // Room for the longest word, so that a change of standing only recolours it.
  const size = sizeFor(
    [...names.values()],
    keys.map((key) => `Not watched · ${nodeOf(key).note}`),
  );
  const shape = JSON.stringify([keys, links, size]);
  const { width, height, nodes, paths } = useMemo(() => arrange(keys, links, size), [shape]);

  // A drawing that does not fit starts at the object that it is about.
  const canvas = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const [pane, start] = [canvas.current, nodes.find(({ key }) => key === group.keys[0])];
    pane?.scrollTo(
      (((start?.x ?? 0) + size.width / 2) / width) * pane.scrollWidth - pane.clientWidth / 2,
      (((start?.y ?? 0) + size.height / 2) / height) * pane.scrollHeight - pane.clientHeight / 2,
    );
  }, [shape]);

  return (
    <figure class="panel drawing">
      {group.total > keys.length && (
        <figcaption class="muted">
          The {keys.length} nearest to {group.keys[0]}, of {number(group.total)} connected objects. Each object's own
          graph goes on from there.
        </figcaption>
      )}
      <div class="canvas" ref={canvas} style={{ '--width': `${width}px` }}>
        {/* biome-ignore lint/a11y/useSemanticElements: a drawing has no such element */}
        <svg viewBox={`0 0 ${width} ${height}`} role="group" aria-label={`Connected to ${group.keys[0]}`}>
          <marker id={arrow} viewBox="0 0 8 8" refX="8" refY="4" markerWidth="6" markerHeight="6" orient="auto">
            <path class="arrow" d="M0 0 8 4 0 8z" />
          </marker>
          {paths.map((path, index) => (
            <path key={index} class="edge" d={path} marker-end={`url(#${arrow})`} />
          ))}
          {nodes.map(({ key, x, y }) => (
            <g key={key} transform={`translate(${x} ${y})`}>
              <ObjectNode
                id={key}
                name={names.get(nameFromKey(key).name)}
                node={nodeOf(key)}
                size={size}
                current={key === around}
              />
            </g>
          ))}
        </svg>
      </div>
    </figure>
  );
}

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';

export interface Size {
  width: number;
  height: number;
}

/** From an object to one that needs it. */
export type Link = [from: string, to: string];

/** Rounds each bend off, between the middles of the stretches beside it. */
function curve(points: Point[]): string {
  const at = ({ x, y }: Point) => `${x} ${y}`;
  return points
    .map((point, index) => {
      const next = points[index + 1];
      if (index === 0) return `M${at(point)}`;
      return next ? `Q${at(point)} ${at({ x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 })}` : `L${at(point)}`;
    })
    .join('');
}

export function arrange(keys: string[], links: Link[], nodeSize: Size) {
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 64, marginx: 6, marginy: 6 });
  for (const key of keys) graph.setNode(key, { ...nodeSize });
  for (const [from, to] of links) graph.setEdge(from, to, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  const nodes = keys.map((key) => {
    const { x = 0, y = 0 } = graph.node(key);
    return { key, x: x - nodeSize.width / 2, y: y - nodeSize.height / 2 };
  });
  return {
    width,
    height,
    // Tab then goes through them as the eye does.
    nodes: nodes.sort((a, b) => a.x - b.x || a.y - b.y),
    paths: links.map(([from, to]) => curve(graph.edge(from, to).points ?? [])),
  };
}

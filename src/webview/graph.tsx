import { graphlib, layout } from '@dagrejs/dagre';
import { t } from '@vscode/l10n';
import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Graph } from '../operations/board';
import { sendCommand } from './host';
import { Icon } from './parts';

const NODE = { width: 200, height: 52 };

interface Point {
  x: number;
  y: number;
}

interface Layout {
  width: number;
  height: number;
  centres: Map<string, Point>;
  routes: Point[][];
}

function layOut({ nodes, edges }: Graph): Layout {
  const graph = new graphlib.Graph().setGraph({ rankdir: 'LR', nodesep: 16, ranksep: 48, marginx: 4, marginy: 4 });
  for (const { dir } of nodes) graph.setNode(dir, { ...NODE });
  for (const { from, to, critical } of edges) graph.setEdge(from, to, { weight: critical ? 8 : 1 });
  layout(graph);
  const { width = 0, height = 0 } = graph.graph() as { width?: number; height?: number };
  const centres = new Map(nodes.map(({ dir }) => [dir, graph.node(dir) as Point]));
  const routes = edges.map(({ from, to }) => {
    const [start, end] = [centres.get(from), centres.get(to)];
    // The middle points of a long edge lead it around the columns between.
    const between = (graph.edge(from, to) as { points: Point[] }).points.slice(2, -2);
    return start && end
      ? [{ x: start.x + NODE.width / 2, y: start.y }, ...between, { x: end.x - NODE.width / 2 - 2, y: end.y }]
      : [];
  });
  return { width, height, centres, routes };
}

function pathThrough(points: Point[]): string {
  return points
    .map(({ x, y }, at) => {
      const previous = points[at - 1];
      const middle = previous && (previous.x + x) / 2;
      return previous ? `C ${middle ?? 0} ${previous.y} ${middle ?? 0} ${y} ${x} ${y}` : `M ${x} ${y}`;
    })
    .join(' ');
}

export function DependencyGraph({ graph }: { graph: Graph }): JSX.Element {
  const { nodes, edges, critical, omitted } = graph;
  const { width, height, centres, routes } = useMemo(() => layOut(graph), [JSON.stringify(edges)]);
  if (nodes.length === 0) return <p class="empty spaced">{t('No open task depends on another.')}</p>;
  const idOf = (dir: string): string => nodes.find((node) => node.dir === dir)?.id ?? '…';
  return (
    <>
      {critical.length > 0 && (
        <p class="spaced">
          <span class="swatch" /> {t('Critical path: {0}', critical.map(idOf).join(' → '))}
        </p>
      )}
      {omitted > 0 && <p class="muted">{t('{0} more tasks are not shown. Choose a project to see fewer.', omitted)}</p>}
      <div class="graph">
        <div class="canvas" style={{ width: `${width}px`, height: `${height}px` }}>
          <svg aria-hidden="true" width={width} height={height}>
            {['plain', 'critical'].map((kind) => (
              <marker
                id={`arrow-${kind}`}
                class={kind}
                viewBox="0 0 8 8"
                refX="7"
                refY="4"
                markerWidth="9"
                markerHeight="9"
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0 0 8 4 0 8z" />
              </marker>
            ))}
            {edges.map((edge, at) => {
              const kind = edge.critical ? 'critical' : 'plain';
              return (
                <path class={`edge ${kind}`} d={pathThrough(routes[at] ?? [])} marker-end={`url(#arrow-${kind})`} />
              );
            })}
          </svg>
          {nodes.map((task) => {
            const { x, y } = centres.get(task.dir) ?? { x: 0, y: 0 };
            const needs = edges.filter(({ to }) => to === task.dir).map(({ from }) => idOf(from));
            return (
              <button
                key={task.dir}
                type="button"
                class={critical.includes(task.dir) ? 'node critical' : 'node'}
                style={{
                  left: `${x - NODE.width / 2}px`,
                  top: `${y - NODE.height / 2}px`,
                  width: `${NODE.width}px`,
                  height: `${NODE.height}px`,
                }}
                title={[
                  task.title,
                  ...(needs.length > 0 ? [t('{0} depends on {1}', task.id, needs.join(', '))] : []),
                ].join('\n')}
                onClick={() => sendCommand('openTask', { task: task.dir })}
              >
                <strong>
                  <Icon {...task.look} /> {task.title}
                </strong>
                <span class="muted">{`${task.id} · ${task.headline}`}</span>
              </button>
            );
          })}
        </div>
      </div>
    </>
  );
}

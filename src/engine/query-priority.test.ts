import { expect, it } from 'vitest';
import { spareTurn, withPriority } from './query-priority';
import { nextTurn } from './slices';

it('lets a query finish before other work goes on', async () => {
  const order = [];
  const query = withPriority(async () => {
    for (let turn = 0; turn < 3; turn++) await nextTurn();
    order.push('query');
  });
  await spareTurn();
  order.push('other');
  await query;
  expect(order).toEqual(['query', 'other']);
});

it('gives other work a turn beside a query that does not end', async () => {
  let end;
  const query = withPriority(() => new Promise((resolve) => (end = resolve)));
  await expect(spareTurn()).resolves.toBeUndefined();
  end();
  await query;
});

import { inBrowser } from './browser';
import { runCommand, withFolder } from './command';
import { against, printTable, spread } from './figures';
import { bytesOf, NO_LIMIT, type RelayedRequest, withRelay } from './relay';
import { firstScreen } from './served';
import { withStaticHost } from './static-host';
import type { Workload } from './workloads';

const PERCENT_OF_LOGS = 6;
const MOST_REQUESTS = 99;

function requestsOf(workload: Workload): Promise<RelayedRequest[]> {
  return withFolder(async (site) => {
    await runCommand(['publish', workload.dir, '--out', site]);
    return withStaticHost(site, (url) =>
      withRelay(url, NO_LIMIT, (relay) => inBrowser(relay.url, (page) => firstScreen(page, relay, workload))),
    );
  });
}

const isOfPage = ({ path }: RelayedRequest): boolean => /^\/($|\?|assets\/)/.test(path);

export async function benchPublished(workloads: Workload[]): Promise<void> {
  const rows = [];
  for (const workload of workloads) {
    console.error(`${workload.name}: published`);
    const requests = await requestsOf(workload);
    const [page, data] = [requests.filter(isOfPage), requests.filter((request) => !isOfPage(request))];
    rows.push([
      workload.name,
      spread([bytesOf(data) / 1e6], 'MB'),
      against([(100 * bytesOf(data)) / workload.bytes], '%', PERCENT_OF_LOGS),
      against([data.length], 'requests', MOST_REQUESTS),
      `${spread([bytesOf(page) / 1e6], 'MB')} in ${page.length} requests`,
    ]);
  }
  printTable(
    'First screen of a published logdir',
    ['Workload', 'Data', 'Of the event files', 'Requests for data', 'The page’s own files'],
    rows,
  );
}

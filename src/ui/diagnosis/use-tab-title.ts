import { useEffect } from 'react';
import { TITLE_META } from '../../protocol/requests';
import { useNews, watchForNews } from '../../store/news';
import { selectLogdirNames, useStore } from '../../store/store';
import plainIcon from '../icon.svg?raw';

const DOT = '<circle cx="23" cy="9" r="8" fill="#e5484d" stroke="#fff" stroke-width="2"/>';
const ALERT_ICON = `data:image/svg+xml,${encodeURIComponent(plainIcon.replace('</svg>', `${DOT}</svg>`))}`;

/** The tab's title names what is open. It counts the findings that are news, and its icon then has a dot. */
export function useTabTitle(): void {
  const [names, unseen] = [useStore(selectLogdirNames), useNews((news) => news.unseen)];
  useEffect(watchForNews, []);
  useEffect(() => {
    const given = document.querySelector<HTMLMetaElement>(`meta[name="${TITLE_META}"]`)?.content;
    document.title = (unseen > 0 ? `(${unseen}) ` : '') + (given ? decodeURIComponent(given) : `${names} · Rankboard`);
    return () => void (document.title = 'Rankboard');
  }, [names, unseen]);
  const hasNews = unseen > 0;
  useEffect(() => {
    const link = document.querySelector<HTMLLinkElement>('link[rel=icon]');
    if (!link || !hasNews) return;
    const { href } = link;
    link.href = ALERT_ICON;
    return () => void (link.href = href);
  }, [hasNews]);
}

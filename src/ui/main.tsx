import { createRoot } from 'react-dom/client';
import { syncWithEngine } from '../store/engine-sync';
import { syncWithLocation } from '../store/location/location-sync';
import { keepFocus } from './controls/keep-focus';
import { App } from './shell/App';
import { IS_SNAPSHOT, PUBLISHED_LOGDIR } from './shell/page-kind';
import '../store/theme';
import './theme.css';
import './controls/controls.css';

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
keepFocus();
syncWithEngine();
if (IS_SNAPSHOT) void import('./shell/open/open-snapshot').then(({ openSnapshot }) => openSnapshot());
else syncWithLocation({ address: PUBLISHED_LOGDIR });

import { createRoot } from 'react-dom/client';
import { syncWithEngine } from '../store/engine-sync';
import { syncWithLocation } from '../store/location-sync';
import '../store/theme';
import { App } from './App';
import './theme.css';
import './controls/controls.css';

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
syncWithEngine();
if (import.meta.env.MODE === 'snapshot') void import('./open/open-snapshot').then(({ openSnapshot }) => openSnapshot());
else syncWithLocation({ address: document.querySelector<HTMLMetaElement>('meta[name="rankboard-logdir"]')?.content });

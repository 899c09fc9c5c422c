import { assemblePage } from './shell/assemble-page';
import './theme.css';
import './controls/controls.css';

assemblePage(document.getElementById('root') as HTMLElement);

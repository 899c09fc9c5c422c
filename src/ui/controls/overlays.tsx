import { X } from 'lucide-react';
import { Dialog as RadixDialog, Popover as RadixPopover } from 'radix-ui';
import {
  cloneElement,
  type ComponentProps,
  type ReactElement,
  type ReactNode,
  type RefObject,
  useRef,
  useState,
} from 'react';
import { create } from 'zustand';
import { IconButton } from './Button';

interface PopoverProps {
  label: string;
  trigger: ReactElement<ComponentProps<'button'>>;
  /** Rendered only while open. */
  children(close: () => void): ReactNode;
}

/** Nothing but the button exists while it is closed, since every card and every run has one. */
export function Popover({ label, trigger, children }: PopoverProps): ReactElement {
  const [isOpen, setIsOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  // True once the focus has gone elsewhere or been given back, so that closing does not move it again.
  const isFocusSettled = useRef(false);
  const toggle = (): void => {
    isFocusSettled.current = false;
    setIsOpen(!isOpen);
  };
  // The focus goes back at once, so that a dialog which opens next can return it there.
  const close = (): void => {
    isFocusSettled.current = true;
    button.current?.focus({ preventScroll: true });
    setIsOpen(false);
  };
  return (
    <>
      {cloneElement(trigger, { ref: button, onClick: toggle, 'aria-haspopup': 'dialog', 'aria-expanded': isOpen })}
      {isOpen && (
        <RadixPopover.Root open onOpenChange={setIsOpen}>
          <RadixPopover.Anchor virtualRef={button as RefObject<HTMLButtonElement>} />
          <RadixPopover.Portal>
            <RadixPopover.Content
              className="popover form"
              aria-label={label}
              align="end"
              sideOffset={4}
              collisionPadding={8}
              onInteractOutside={(event) => {
                if (button.current?.contains(event.target as Node)) event.preventDefault();
                else isFocusSettled.current = true;
              }}
              onCloseAutoFocus={() => isFocusSettled.current || button.current?.focus({ preventScroll: true })}
            >
              {children(close)}
            </RadixPopover.Content>
          </RadixPopover.Portal>
        </RadixPopover.Root>
      )}
    </>
  );
}

interface DialogProps {
  title: string;
  size?: 'plain' | 'wide' | 'full';
  /** Controls beside the title. */
  actions?: ReactNode;
  /** For content that has a heading of its own. */
  hidesTitle?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. It gives the focus back to where it came from. */
export function Dialog({ title, size = 'plain', actions, hidesTitle, onClose, children }: DialogProps): ReactElement {
  const [opener] = useState(() => document.activeElement);
  return (
    <RadixDialog.Root open onOpenChange={onClose}>
      <RadixDialog.Portal>
        <RadixDialog.Overlay className="backdrop" />
        <RadixDialog.Content
          className={`dialog ${size}`}
          aria-describedby={undefined}
          onOpenAutoFocus={(event) => {
            event.preventDefault();
            const content = event.currentTarget as HTMLElement;
            (content.querySelector<HTMLElement>('[data-autofocus]') ?? content).focus();
          }}
          // Escape first closes a list of completions.
          onEscapeKeyDown={(event) =>
            document.activeElement?.matches('[role=combobox][aria-expanded=true]') && event.preventDefault()
          }
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <div className={hidesTitle ? 'dialog-corner' : 'row'}>
            <RadixDialog.Title className={hidesTitle ? 'unseen' : 'dialog-title grow clip'}>{title}</RadixDialog.Title>
            {actions}
            <IconButton icon={X} label="Close" onClick={onClose} />
          </div>
          {children}
        </RadixDialog.Content>
      </RadixDialog.Portal>
    </RadixDialog.Root>
  );
}

type Render = (close: () => void) => ReactNode;

const useDialog = create<{ render?: Render }>(() => ({}));
const close = (): void => useDialog.setState({ render: undefined });

/** Opens a dialog that outlives the menu or the scrolled-away card that asked for it. */
export function showDialog(render: Render): void {
  useDialog.setState({ render });
}

export function DialogOutlet(): ReactNode {
  return useDialog().render?.(close);
}

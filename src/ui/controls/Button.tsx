import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactElement } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  icon?: LucideIcon;
  look?: 'plain' | 'primary' | 'quiet';
}

export function Button({ icon: Icon, look = 'plain', className = '', children, ...rest }: ButtonProps): ReactElement {
  return (
    <button type="button" className={`button ${look} ${className}`} {...rest}>
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  className = '',
  ...rest
}: ButtonProps & { icon: LucideIcon; label: string }): ReactElement {
  return <Button look="quiet" className={`icon ${className}`} aria-label={label} title={label} {...rest} />;
}

/** For a bar, where a narrow screen has room only for the icon. */
export function BarButton({ label, ...rest }: ButtonProps & { icon: LucideIcon; label: string }): ReactElement {
  return (
    <Button look="quiet" aria-label={label} {...rest}>
      <span className="wide-only">{label}</span>
    </Button>
  );
}

export type Point = [x: number, y: number];

/** What the stories need of a browser that Playwright cannot drive. */
export interface Driver {
  goto(url: string): Promise<unknown>;
  /** Runs a function in the page. */
  evaluate<Value, Arg>(work: (arg: Arg) => Value, arg?: Arg): Promise<Value>;
  click(xpath: string): Promise<void>;
  upload(selector: string, files: string[]): Promise<void>;
  hover(at: Point): Promise<void>;
  drag(from: Point, to: Point): Promise<void>;
  close(): Promise<void>;
}

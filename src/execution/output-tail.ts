import { stripVTControlCharacters } from 'node:util';

/** The end of some output, in constant memory however much there is. */
export class OutputTail {
  private kept = '';
  private wasCut = false;

  constructor(private readonly limit: number) {}

  add(text: string): void {
    this.kept += text;
    if (this.kept.length > this.limit * 2) this.cut();
  }

  get text(): string {
    if (this.kept.length > this.limit) this.cut();
    return (this.wasCut ? '…' : '') + stripVTControlCharacters(this.kept).trim();
  }

  private cut(): void {
    this.kept = this.kept.slice(-this.limit);
    this.wasCut = true;
  }
}

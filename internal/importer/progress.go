package importer

import (
	"fmt"
	"io"
	"strings"
)

const barWidth = 30

// progressBar draws on one line of terminal, unless terminal is nil.
type progressBar struct {
	terminal    io.Writer
	done, total int
}

func (p *progressBar) advance(rows int) {
	p.done += rows
	percent := 100 * p.done / max(p.total, 1)
	p.draw(fmt.Sprintf("[%-*s] %3d%%  %d of %d rows", barWidth, strings.Repeat("#", barWidth*percent/100), percent, p.done, p.total))
}

// clear erases the bar, because the report may go to the same terminal.
func (p *progressBar) clear() { p.draw("") }

func (p *progressBar) draw(text string) {
	if p.terminal != nil {
		fmt.Fprint(p.terminal, "\r\x1b[K", text)
	}
}

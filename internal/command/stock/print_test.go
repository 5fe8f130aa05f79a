package stock_test

import (
	"io"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/router"
)

func TestOnlyATerminalIsSparedTheControlCharactersOfAName(t *testing.T) {
	model := synth.QinQ(2, 0)
	model.Named("ngeth1").Name = []byte("a\x1b[2J")
	for _, isTerminal := range []bool{false, true} {
		var out strings.Builder
		request, from := stock.Parse(stock.ARP, []string{"-an"}), router.FromSource(live.Source{Kernel: kernel.New(scripted.FromRouter(t, model))})
		status, err := request.Run(t.Context(), from, stock.Names{}, stock.Console{Stdout: &out, Stderr: io.Discard, Terminal: isTerminal})
		if text := out.String(); status != 0 || err != nil || !strings.Contains(text, "[2J permanent") || strings.Contains(text, "\x1b") == isTerminal {
			t.Errorf("with a terminal %t it prints %q: %d, %v", isTerminal, text, status, err)
		}
	}
}

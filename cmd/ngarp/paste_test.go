package main

import (
	"strings"
	"testing"
)

func TestATableThatStartsTooLateIsRefusedWithTheCause(t *testing.T) {
	text := strings.Repeat("some words\n", 7000) + "? (192.0.2.11) at 02:00:5e:00:53:11 on em0 permanent [ethernet]\n"
	if got := runOn(nil, []byte(text), "list", "--from", "-"); got.status != 2 || !strings.Contains(got.stderr, "within the first 64 KiB") {
		t.Errorf("%+v", got)
	}
}

package main

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestADryRunInEachFormat(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, synth.WriteFolder(folder, synth.ISP(1, 0).Files()))
	const object = `{"change":"set","circuit":"ix0:101.2","description":"=1","column":"description","is":"acct-0","should":"=1","note":null}`
	for format, want := range map[string]string{
		"table": "CHANGE  CIRCUIT    DESCRIPTION  COLUMN       IS      SHOULD\nset     ix0:101.2  =1           description  acct-0  =1\n",
		"csv":   "change,circuit,description,column,is,should,note\nset,ix0:101.2,'=1,description,acct-0,'=1,\n",
		"jsonl": object + "\n",
		"json":  "[\n" + object + "\n]\n",
	} {
		got := runOn(nil, []byte("circuit,description\nix0:101.2,=1\n"), "apply", "--dry-run", "--from", folder, "-o", format, "-")
		if got != (result{stdout: want, status: 1}) {
			t.Errorf("%s: %+v", format, got)
		}
	}
}

func TestAFileWithAFaultIsNeverSaidToMatch(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	must(t, synth.WriteFolder(folder, synth.ISP(1, 0).Files()))
	got := runOn(nil, []byte("port,description,state\nix0:101.2,acct-0,suspended\n"), "apply", "--dry-run", "--from", folder, "-")
	if got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "--column circuit=port") {
		t.Errorf("%+v", got)
	}
}

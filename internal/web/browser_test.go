package web_test

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"rota/api"
	. "rota/internal/rotatest"
)

var chromium struct {
	once     sync.Once
	launcher *launcher.Launcher
	browser  *rod.Browser
	err      error
}

func TestMain(m *testing.M) {
	code := m.Run()
	if chromium.browser != nil {
		_ = chromium.browser.Close()
		chromium.launcher.Cleanup()
	}
	os.Exit(code)
}

func browser(t *testing.T) *rod.Browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		Skip(t, "chromium is not on PATH; .ci/run installs it")
	}
	chromium.once.Do(func() {
		chromium.launcher = launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
			Set("disable-gpu").Set("disable-quic").Set("disable-component-update").Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
		var control string
		if control, chromium.err = chromium.launcher.Launch(); chromium.err == nil {
			chromium.browser = rod.New().NoDefaultDevice().ControlURL(control)
			chromium.err = chromium.browser.Connect()
		}
	})
	Must(t, chromium.err)
	return chromium.browser
}

// tab is one viewer's browser, with cookies of its own. A script error, or
// anything that the content security policy had to block, fails the test.
type tab struct {
	*testing.T
	page *rod.Page
	team *Team
}

const space = "/spaces/" + SpaceName

// newTab signs a person in by a link; with none, the viewer is a guest.
func newTab(t *testing.T, team *Team, person *Member) *tab {
	t.Helper()
	private, err := browser(t).Incognito()
	Must(t, err)
	page, err := private.Page(proto.TargetCreateTarget{})
	Must(t, err)
	b := &tab{t, page, team}
	faults, cancel := page.WithCancel()
	var watching sync.WaitGroup
	watching.Go(faults.EachEvent(
		func(e *proto.RuntimeExceptionThrown) {
			t.Errorf("a script failed: %s", e.ExceptionDetails.Exception.Description)
		},
		func(e *proto.PageJavascriptDialogOpening) { t.Errorf("a script ran and said %q", e.Message) },
		func(e *proto.LogEntryAdded) {
			if e.Entry.Source == proto.LogLogEntrySourceSecurity {
				t.Errorf("the browser blocked something: %s", e.Entry.Text)
			}
		}))
	t.Cleanup(func() { cancel(); watching.Wait(); _ = private.Close() })
	b.screen(1280, "light")
	if person != nil {
		b.open(strings.TrimPrefix(Do(person, api.BrowserLink, api.None{}).URL, team.Server.URL))
	}
	return b
}

func (b *tab) screen(width int, scheme string) {
	b.Helper()
	Must(b, b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 800, DeviceScaleFactor: 1}))
	Must(b, proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{{Name: "prefers-color-scheme", Value: scheme}}}.Call(b.page))
}

func (b *tab) open(path string) {
	b.Helper()
	Must(b, b.page.Timeout(time.Minute).Navigate(b.team.Server.URL+path))
	b.until("the page has loaded", `document.readyState == "complete" && location.protocol == "http:"`)
}

// value evaluates an expression in the page, as a string.
func (b *tab) value(expression string) string {
	b.Helper()
	result, err := b.page.Timeout(time.Minute).Eval(`async () => String(await (` + expression + `))`)
	Must(b, err)
	return result.Value.Str()
}

// until waits for an expression to have a value, and returns it. It waits in the
// page, and starts again after a navigation.
func (b *tab) until(what, expression string, args ...any) *proto.RuntimeRemoteObject {
	b.Helper()
	var value *proto.RuntimeRemoteObject
	Eventually(b, what, func() bool {
		result, err := b.page.Timeout(time.Minute).Eval(`async (...args) => {
			for (let tries = 0; tries < 50; tries++) {
				const value = document.readyState == "complete" && (`+expression+`);
				if (value) return value;
				await new Promise(resume => setTimeout(resume, 40));
			}
		}`, args...)
		value = result
		return err == nil && !result.Value.Nil()
	})
	return value
}

// found is the first visible element that matches a selector and holds a text.
const found = `[...document.querySelectorAll(args[0])].find(e => e.checkVisibility() && e.innerText.includes(args[1]))`

func (b *tab) sees(selector, text string) {
	b.Helper()
	b.until(selector+" says "+text, `!!`+found, selector, text)
}

func (b *tab) counts(selector string, n int) {
	b.Helper()
	b.until("the count of "+selector, `document.querySelectorAll(args[0]).length == args[1]`, selector, n)
}

// click uses the mouse, once the element stands still and nothing covers it.
func (b *tab) click(selector, text string) {
	b.Helper()
	at := b.until(selector+" "+text+" can be clicked", `await (async e => {
		e?.scrollIntoView({block: "center", inline: "center"});
		const box = e?.getClientRects()[0], [x, y] = box ? [box.x + box.width / 2, box.y + box.height / 2] : [0, 0];
		await new Promise(requestAnimationFrame);
		return e?.contains(document.elementFromPoint(x, y)) && [x, y];
	})(`+found+`)`, selector, text).Value.Arr()
	for _, step := range []proto.InputDispatchMouseEventType{proto.InputDispatchMouseEventTypeMousePressed, proto.InputDispatchMouseEventTypeMouseReleased} {
		Must(b, proto.InputDispatchMouseEvent{Type: step, X: at[0].Num(), Y: at[1].Num(), Button: proto.InputMouseButtonLeft, ClickCount: 1}.Call(b.page))
	}
}

func (b *tab) fill(selector, text string) {
	b.Helper()
	b.until(selector+" can be filled in", `(e => e && (e.focus(), e.value = "", e.matches("select") ? e.value = args[2] : true))(`+found+`)`, selector, "", text)
	Must(b, b.page.InsertText(text))
}

// act opens a button's dialog, fills in pairs of a field and a text, and sends it.
func (b *tab) act(within, label string, fields ...string) {
	b.Helper()
	b.click(within+" [data-opens]", label)
	for i := 0; i < len(fields); i += 2 {
		b.fill("dialog[open] [name="+fields[i]+"]", fields[i+1])
	}
	b.click("dialog[open] .primary", "")
}

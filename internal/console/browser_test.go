package console_test

import (
	"context"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/reckon-ledger/reckon/internal/apitest"
)

// openBrowser starts the Chromium on PATH. chromedp turns its sandbox off only for root, who can't have one.
func openBrowser(t *testing.T) context.Context {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*apitest.WaitTimeout)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.DisableGPU, chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.WindowSize(1280, 800), chromedp.StartTimeout(apitest.WaitTimeout))...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return ctx
}

func TestFindFixAndPayInABrowser(t *testing.T) {
	t.Parallel()
	c := apitest.Start(t).Tenant()
	c.SetPolicy(J{"payout_delay": "0s"})
	collect(c, "o1", "a1")
	ctx := openBrowser(t)
	// next does what leads to another page, and requires a text there.
	next := func(want string, steps ...chromedp.Action[chromedp.Void]) {
		t.Helper()
		_, err := chromedp.RunResponse(ctx, steps...)
		require.NoError(t, err)
		text, err := chromedp.Run(ctx, chromedp.Text(chromedp.CSS("main")))
		require.NoError(t, err)
		require.Contains(t, text, want)
	}
	click := func(selector chromedp.CSS) chromedp.Action[chromedp.Void] { return chromedp.Click(selector) }
	holds := func(expression string) {
		t.Helper()
		result, err := chromedp.Run(ctx, chromedp.Evaluate[bool](expression))
		require.NoError(t, err)
		assert.True(t, result, expression)
	}

	next("Sign in", chromedp.Navigate(c.URL))
	next("Waiting for agent a1 to remit cash", chromedp.SendKeys(chromedp.CSS("[name=key]"), c.APIKey+"\r"))
	holds(`document.cookie === ""`)
	holds(`getComputedStyle(document.body).display === "grid"`) // the policy lets the style sheet in

	next("Waiting for agent a1", chromedp.SendKeys(chromedp.CSS("[name=q]"), "o1\r"))
	next("This settles the order", click("[href$=remit]"))
	next("recorded as remitted", click("#confirm"))

	next("No payout orders here", click("aside [href$=payouts]"))
	next("takes every earning", click("[href$=new]"))
	next("is drafted", click("#confirm"))
	next("releases ₫236,111", click("[href$=approve]"))
	next("is approved", click("#confirm"))
	next("out of the bank", click("[href$=mark-paid]"))
	next("is marked paid", click("#confirm"))
	assert.EqualValues(t, 300_000-236_111, c.Balance("cash_bank", ""))

	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(375, 700)))
	for path, want := range map[string]string{"": "Overview", "/orders/o1": "Timeline", "/reports/trial-balance": "Balanced"} {
		next(want, chromedp.Navigate(c.URL+"/console"+path))
		holds(`document.documentElement.scrollWidth <= innerWidth`)
	}
	next("Sign in", click("#sign-out"))
}

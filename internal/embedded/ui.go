package embedded

import (
	"context"
	"net"

	ui "github.com/temporalio/ui-server/v2/server"
	uiconfig "github.com/temporalio/ui-server/v2/server/config"
	uioptions "github.com/temporalio/ui-server/v2/server/server_options"

	"github.com/reckon-ledger/reckon/internal/embedded/daemon"
)

func (s *Stack) startUI(ctx context.Context, o Options, port daemon.Port) error {
	server := ui.NewServer(uioptions.WithConfigProvider(&uiconfig.Config{
		TemporalGRPCAddress: s.TemporalAddress,
		Host:                daemon.Loopback,
		Port:                int(port),
		EnableUI:            true,
		DefaultNamespace:    o.TemporalNamespace,
		Codec:               uiconfig.Codec{Endpoint: o.CodecURL, IncludeCredentials: o.CodecURL != ""},
		DisableNewsFetch:    true,
		HideLogs:            true,
		// The UI is served over plain HTTP, where some browsers drop secure cookies.
		CORS: uiconfig.CORS{CookieInsecure: true},
	}))
	served := make(chan error, 1)
	go func() { served <- server.Start() }()
	s.onStop(func() error {
		server.Stop()
		return <-served
	})
	s.TemporalUIURL = "http://" + port.Address()

	return waitUntilReady(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", port.Address())
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

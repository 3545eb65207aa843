package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os/exec"
	"syscall"

	goredis "github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

// redisConfig disables persistence: Redis is only a cache, and an empty cache is never stale.
const redisConfig = `bind %s
port %d
requirepass %s
save ""
appendonly no
maxmemory 64mb
maxmemory-policy allkeys-lru
`

// StartRedis runs a Redis whose password, port and log are kept in dir.
func StartRedis(ctx context.Context, dir string, log *zap.Logger) (*Server, error) {
	// Some systems package only the Valkey fork.
	for _, name := range []string{"redis-server", "valkey-server"} {
		if path, err := exec.LookPath(name); err == nil {
			return startServer(ctx, "Redis", redis{path: path}, dir, log)
		}
	}
	return nil, errors.New("start Redis: redis-server is not on PATH: run scripts/install-missing.sh, or give --redis-url")
}

type redis struct{ path string }

func (redis) initDataDir(context.Context, serverDir) error { return nil }

// buildCommand passes the configuration on standard input, where other users can't read the password.
func (r redis) buildCommand(dir serverDir, target endpoint) (command, error) {
	c := command{
		path:   r.path,
		stdin:  fmt.Sprintf(redisConfig, Loopback, target.port, target.password),
		shared: []string{string(dir)},
	}
	c.args = []string{"-", "--dir", c.sharedPath(0)}
	return c, nil
}

func (redis) checkReady(ctx context.Context, target endpoint) error {
	// The client would log and retry a refused connection, which is expected here.
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", target.port.Address())
	if err != nil {
		return err
	}
	_ = conn.Close()
	client := goredis.NewClient(&goredis.Options{Addr: target.port.Address(), Password: target.password})
	defer client.Close()
	return client.Ping(ctx).Err()
}

func (redis) buildURL(target endpoint) string {
	u := url.URL{Scheme: "redis", User: url.UserPassword("default", target.password), Host: target.port.Address(), Path: "0"}
	return u.String()
}

func (redis) getSignals() (stop, kill syscall.Signal) { return syscall.SIGTERM, syscall.SIGKILL }

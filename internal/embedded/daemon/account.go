package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"
)

// chownToServerUser selects the user that runs PostgreSQL, which doesn't run as root, and makes that user the owner of
// path. It returns nil if the current user is not root.
func chownToServerUser(path string) (*syscall.Credential, error) {
	if os.Geteuid() != 0 {
		return nil, nil // os/exec uses the current user for a nil credential.
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && owner.Uid != 0 {
		return &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}, nil
	}
	account, err := lookupUnprivilegedUser()
	if err != nil {
		return nil, err
	}
	var paths []string
	err = filepath.WalkDir(path, func(name string, _ fs.DirEntry, err error) error {
		paths = append(paths, name)
		return err
	})
	// The root is changed last, so that its owner indicates that the whole tree is done.
	for i := len(paths) - 1; i >= 0 && err == nil; i-- {
		err = os.Lchown(paths[i], int(account.Uid), int(account.Gid))
	}
	return account, err
}

func lookupUnprivilegedUser() (*syscall.Credential, error) {
	account, err := user.Lookup("postgres")
	if err != nil {
		account, err = user.Lookup("nobody")
	}
	if err != nil {
		return nil, fmt.Errorf("PostgreSQL can't run as root, and there is no user postgres or nobody: %w", err)
	}
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, errors.Join(uidErr, gidErr)
}

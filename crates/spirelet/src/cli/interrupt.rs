//! Makes a signal that ends the process wait until no temporary file is left.
//!
//! The handler notes the signal. Whoever then sees that no thread is writing, be it the handler or
//! the last writer, ends the process by that same signal, so the shell sees no difference. Each
//! side writes its own counter before it reads the other's, so one of them always sees both.

#![expect(unsafe_code, reason = "the standard library has no signals")]

use std::ffi::c_int;
use std::sync::Once;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicI32, AtomicUsize};

static WRITERS: AtomicUsize = AtomicUsize::new(0);
/// The signal that has arrived, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// Holds signals back for as long as it lives.
pub struct HeldSignals(());

pub fn hold() -> HeldSignals {
    static HANDLERS: Once = Once::new();
    HANDLERS.call_once(install);
    WRITERS.fetch_add(1, SeqCst);
    let held = HeldSignals(());
    if PENDING.load(SeqCst) != 0 {
        // The process is about to end, so this thread must start no further file.
        drop(held);
        loop {
            std::thread::park();
        }
    }
    held
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        WRITERS.fetch_sub(1, SeqCst);
        end_if_due();
    }
}

fn install() {
    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGQUIT, libc::SIGTERM, libc::SIGXFSZ] {
        // SAFETY: zeros are a valid `sigaction`, and the handler uses only atomics, `signal` and
        // `raise`, all of which a handler may.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &mut current);
            // What `nohup` or the shell has us ignore stays ignored.
            if current.sa_sigaction != libc::SIG_IGN {
                libc::signal(signal, note as extern "C" fn(c_int) as libc::sighandler_t);
            }
        }
    }
}

extern "C" fn note(signal: c_int) {
    PENDING.store(signal, SeqCst);
    end_if_due();
}

fn end_if_due() {
    let signal = PENDING.load(SeqCst);
    if signal != 0 && WRITERS.load(SeqCst) == 0 {
        // SAFETY: neither call has a precondition.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
        }
    }
}

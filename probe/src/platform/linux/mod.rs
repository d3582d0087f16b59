mod mounts;
mod namespaces;
mod processes;

pub use namespaces::isolate;
pub use processes::{
    Descendants, adopt_orphans, command_line, cpu_wait, has_variable, peak_memory, place, process, threads_runnable,
};

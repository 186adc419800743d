package io.gluepublisher.simulation;

import io.gluepublisher.common.BoundedExecutor;
import io.gluepublisher.common.TimeSource;
import java.time.Duration;

/** Runs the functions and operators of one history on a fake clock. */
interface Actors extends TimeSource {
  void start(Duration delay, Runnable actor);

  /** Returns when every actor has ended. */
  void run();

  boolean hasFailed();

  /** The pool for the calling actor's own work. */
  BoundedExecutor executor();
}

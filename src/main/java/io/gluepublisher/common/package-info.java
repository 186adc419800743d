/** S3 URIs, JSON, the pool of threads and the deadline. */
@NullMarked
package io.gluepublisher.common;

import org.jspecify.annotations.NullMarked;

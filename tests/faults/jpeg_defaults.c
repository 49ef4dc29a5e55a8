/* Gives libjpeg the defaults of mozjpeg: progressive, with tables fitted to each file.
 * JPEG_INSISTS=progressive or =fitted sets that again, after the program has had its say. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include <jpeglib.h>

void jpeg_set_defaults(j_compress_ptr encoder)
{
    void (*real)(j_compress_ptr) = dlsym(RTLD_NEXT, "jpeg_set_defaults");
    real(encoder);
    jpeg_simple_progression(encoder);
    encoder->optimize_coding = TRUE;
}

void jpeg_start_compress(j_compress_ptr encoder, boolean all_tables)
{
    void (*real)(j_compress_ptr, boolean) = dlsym(RTLD_NEXT, "jpeg_start_compress");
    const char *insists = getenv("JPEG_INSISTS");
    if (insists && *insists == 'p')
        jpeg_simple_progression(encoder);
    if (insists)
        encoder->optimize_coding = TRUE;
    real(encoder, all_tables);
}

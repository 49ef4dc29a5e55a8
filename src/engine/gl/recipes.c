#include "engine/gl/recipes.h"

#define DEFINE_NAME(recipe, name) recipe_define(recipe, #name, name)

shader_recipe picture_recipe(const char *file, const network *net, const srcnn_image *source)
{
    const char *enlarge = is_compute_shader(file) ? "enlarge_run.glsl" : "enlarge_pixel.glsl";
    shader_recipe recipe = {.file = file, .preludes = {"picture.glsl", enlarge}};
    DEFINE_NAME(&recipe, NEAREST_BASE);
    DEFINE_NAME(&recipe, BILINEAR_BASE);
    DEFINE_NAME(&recipe, BICUBIC_BASE);
    recipe_define(&recipe, "BASE", net->base);
    recipe_define(&recipe, "CHANNELS", source->channels);
    recipe_define(&recipe, "COLOURS", network_colours(net));
    recipe_define(&recipe, "SCALE", net->scale);
    recipe_define(&recipe, "CELL", network_cell(net));
    recipe_define(&recipe, "ZERO_BORDER", net->zero_border);
    return recipe;
}

shader_recipe step_recipe(const char *file, const step *work, const ending *end)
{
    shader_recipe recipe = {.file = file, .preludes = {"step.glsl"}};
    DEFINE_NAME(&recipe, SIGMOID);
    DEFINE_NAME(&recipe, SILU);
    DEFINE_NAME(&recipe, TANH);
    recipe_define(&recipe, "CURVE", end->curve);
    recipe_define(&recipe, "SLOPED", end->slopes != NULL);
    recipe_define(&recipe, "ZEROED", work->zeroed);
    recipe_define(&recipe, "MULTIPLIES", work->node.op == MULTIPLY);
    recipe_define(&recipe, "KERNEL", work->node.kernel);
    return recipe;
}

void use_step_shader(GLuint shader, const schedule *order, const step *work, const ending *end,
                     const tile *part)
{
    glUseProgram(shader);
    glUniform2f(glGetUniformLocation(shader, "bounds"), end->low, end->high);
    rect inside = tile_inside(part, work->margin);
    glUniform4i(glGetUniformLocation(shader, "inside"), inside.x, inside.y, inside.x + inside.width,
                inside.y + inside.height);
    set_pair(shader, "offsets", operand_offset(work, operand_of(order, work, 0)),
             operand_offset(work, operand_of(order, work, work->node.operand_count - 1)));
}

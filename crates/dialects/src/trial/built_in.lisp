;;; The classes that every Trial shader can inherit from. Their names, uniforms and varyings are Trial's.

(in-package #:org.shirakumo.fraf.trial)

(define-shader-entity shader-entity () ())

(define-class-shader (shader-entity :fragment-shader)
  "out vec4 color;
void main() { color = vec4(1.0); }")

(define-shader-entity vertex-entity (renderable) ())

(define-class-shader (vertex-entity :vertex-shader)
  "layout(location = TRIAL_V_LOCATION) in vec3 position;
uniform mat4 model_matrix, view_matrix, projection_matrix;
out vec3 v_world_position, v_view_position;

void main() {
    maybe_call_next_method();
    vec4 at = model_matrix * vec4(position, 1.0);
    v_world_position = at.xyz;
    at = view_matrix * at;
    v_view_position = at.xyz;
    gl_Position = projection_matrix * at;
}")

(define-shader-entity fullscreen-entity (renderable) ())

(define-class-shader (fullscreen-entity :vertex-shader)
  "layout(location = TRIAL_V_LOCATION) in vec3 position;
void main() { maybe_call_next_method(); gl_Position = vec4(position, 1.0); }")

(define-shader-entity colored-entity ()
  ((color :initarg :color :initform (vec 0 0 1 1) :uniform "objectcolor")))

(define-class-shader (colored-entity :fragment-shader)
  "out vec4 color;
uniform vec4 objectcolor;
void main() { maybe_call_next_method(); color = objectcolor * color; }")

(define-shader-entity vertex-colored-entity () ())

(define-class-shader (vertex-colored-entity :vertex-shader)
  "out vec4 vertexcolor;
layout(location = TRIAL_V_COLOR) in vec4 in_vertexcolor;
void main() { maybe_call_next_method(); vertexcolor = in_vertexcolor; }")

(define-class-shader (vertex-colored-entity :fragment-shader)
  "out vec4 color;
in vec4 vertexcolor;
void main() { maybe_call_next_method(); color = vertexcolor * color; }")

(define-shader-entity textured-entity (renderable) ())

(define-class-shader (textured-entity :vertex-shader)
  "out vec2 uv;
layout(location = TRIAL_V_UV) in vec2 in_uv;
void main() { maybe_call_next_method(); uv = in_uv; }")

(define-class-shader (textured-entity :fragment-shader)
  "out vec4 color;
uniform sampler2D texture_image;
in vec2 uv;
void main() { maybe_call_next_method(); color = texture(texture_image, uv) * color; }")

(define-shader-entity sprite-entity (vertex-entity textured-entity) ())
(define-shader-entity animated-sprite (listener sprite-entity) ())

(define-shader-entity shader-pass () ()
  (:inhibit-shaders (shader-entity :fragment-shader)))

(define-shader-pass per-object-pass () ())
(define-shader-pass render-pass (per-object-pass) ())
(define-shader-pass single-shader-pass () ())
(define-shader-pass compute-pass (single-shader-pass) ())
(define-shader-pass post-effect-pass (single-shader-pass) ())

(define-class-shader (post-effect-pass :fragment-shader)
  "in vec2 uv;")

(define-shader-pass simple-post-effect-pass (post-effect-pass)
  ((previous-pass :port-type input)))

(define-class-shader (simple-post-effect-pass :fragment-shader)
  "out vec4 color;
uniform sampler2D previous_pass;

vec4 post_process(sampler2D picture, vec2 at) { return texture(picture, at); }
void main() { color = post_process(previous_pass, uv); }")

;;; Trial's common mixins, which add nothing to a shader.

(defclass entity () ())
(defclass listener () ())
(defclass renderable () ())
(defclass standalone-shader-entity (shader-entity) ())
(defclass standalone-shader-pass (shader-pass) ())
(defclass located-entity () ())
(defclass oriented-entity () ())
(defclass rotated-entity () ())
(defclass scaled-entity () ())
(defclass sized-entity () ())
(defclass transformed-entity () ())

layout(std140) uniform StandardEnvironmentInformation {
    mat4 view_matrix, inv_view_matrix, projection_matrix, inv_projection_matrix;
    uvec2 view_size;
    vec3 camera_position, focal_point;
    float near_plane, far_plane;
    float tt, dt, fdt;
    float gamma;
};
